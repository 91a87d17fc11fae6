"""Describes the book's notebooks, so that their copies are recognized.

A copy is recognized by its fingerprint, which ../generate_fingerprints.py computes. The names here
recognize a file that was typed again. Each entry has the notebook's number, its title, the
functions to complete, and names that it provides. The provided names include every function that is
an exercise in another notebook, because that function must earn no credit here. The others come
from the notebook's supporting code. Do not list a task's own parameters or results: every answer
would then match as a copy.
"""

import json
from pathlib import Path

from udl_grader import Fingerprint, Handout

_FINGERPRINTS = json.loads(Path(__file__).with_name("fingerprints.json").read_bytes())

# fmt: off
_DESCRIPTIONS = [
    Handout("1.1", "Background Mathematics",
        "linear_function_1D linear_function_2D linear_function_3D",
        "beta_vec x_vec y_vec draw_2D_function omega_mat"),
    Handout("2.1", "Supervised Learning",
        "f compute_loss", "all_losses phi0_mesh phi1_mesh x_line"),
    Handout("3.1", "Shallow Networks I",
        "ReLU shallow_1_1_3 least_squares_loss", "RelU_z plot_neural plot_all"),
    Handout("3.2", "Shallow Networks II",
        "shallow_2_1_3 shallow_2_2_3",
        "ReLU plot_neural_2_inputs plot_neural_2_inputs_2_outputs draw_2D_function"),
    Handout("3.3", "Shallow Network Regions",
        "number_regions number_parameters", "c_dim c_hidden N2"),
    Handout("3.4", "Activation Functions",
        "sigmoid heaviside", "shallow_1_1_3 ReLU heav_z sig_z plot_neural"),
    Handout("4.1", "Composing Networks",
        "",
        "ReLU shallow_1_1_3 plot_neural_two_components net12_out net1_out net2_out net123_out "
        "net2_out_new"),
    Handout("4.2", "Clipping functions",
        "shallow_1_1_3_3", "ReLU plot_neural_two_layers plot_x plot_y"),
    Handout("4.3", "Deep Networks",
        "", "ReLU shallow_1_1_3 n1_in n1_in_mat n1_out n2_in n_dim_in plot_neural"),
    Handout("5.1", "Least Squares Loss",
        "normal_distribution compute_likelihood compute_negative_log_likelihood "
        "compute_sum_of_squares",
        "ReLU plot_univariate_regression gauss_prob mu_pred sigma_vals sum_squares y_gauss"),
    Handout("5.2", "Binary Cross Entropy Loss",
        "sigmoid bernoulli_distribution compute_likelihood compute_negative_log_likelihood",
        "ReLU plot_binary_classification lambda_model lambda_train get_parameters shallow_nn "
        "nll_color"),
    Handout("5.3", "Multiclass Cross entropy Loss",
        "softmax compute_likelihood compute_negative_log_likelihood",
        "ReLU categorical_distribution plot_multiclass_classification lambda_model lambda_train "
        "get_parameters shallow_nn"),
    Handout("6.1", "Line Search",
        "line_search", "draw_function phi_plot axvspan soln"),
    Handout("6.2", "Gradient Descent",
        "compute_loss compute_gradient gradient_descent_step",
        "line_search loss_function_1D dl_dphi0_est dl_dphi1_est draw_loss_function draw_model "
        "phi_all"),
    Handout("6.3", "Stochastic Gradient Descent",
        "compute_loss gradient_descent_step_fixed_learning_rate "
        "stochastic_gradient_descent_step",
        "compute_gradient line_search gradient_descent_step loss_function_1D dl_dphi0_est "
        "dl_dphi1_est gabor_deriv_phi0 gabor_deriv_phi1 draw_loss_function"),
    Handout("6.4", "Momentum",
        "",
        "compute_loss compute_gradient gabor_deriv_phi0 gabor_deriv_phi1 draw_model momentum "
        "batch_index"),
    Handout("6.5", "Adam",
        "normalized_gradients adam",
        "get_loss_function_for_plot grad_path1 grad_path2 get_loss_gradient grad_descent "
        "phi0mesh"),
    Handout("7.1", "Backpropagation in Toy Model",
        "", "dldbeta0 dldbeta1 dldbeta2 dldbeta3 dldbeta3_func dldomega0"),
    Handout("7.2", "Backpropagation",
        "compute_network_output backward_pass",
        "ReLU least_squares_loss all_dl_dbiases_fd all_dl_dweights_fd delta_fd d_loss_d_output "
        "indicator_function all_biases"),
    Handout("7.3", "Initialization",
        "",
        "ReLU compute_network_output least_squares_loss backward_pass aggregate_dl_df "
        "d_loss_d_output sigma_sq_omega indicator_function init_params all_biases"),
    Handout("8.1", "MNIST 1D Performance",
        "weights_init", "losses_test errors_test x_test y_test losses_train errors_train"),
    Handout("8.2", "Bias Variance Trade Off",
        "get_model_mean_variance",
        "fit_model_closed_form hidden_variables c_dataset y_model_all plot_function c_hidden"),
    Handout("8.3", "Double Descent",
        "",
        "weights_init fit_model get_model DEVICE errors_test_all errors_train_all "
        "hidden_variables losses_test errors_test x_test y_test errors_train",
        "has no code to complete. For the rest of its chapter, see `udl-grade list ch8`."),
    Handout("8.4", "High Dimensional Spaces",
        "distance_ratio volume_of_hypersphere get_prop_of_volume_in_outer_1_percent",
        "x_1000D x_100D x_2D n_dim dist_ratio largest_dist smallest_dist"),
    Handout("9.1", "L2 Regularization",
        "compute_reg_term dregdphi0 dregdphi1 dldphi0 dldphi1",
        "compute_loss compute_gradient gradient_descent_step compute_gradient2 compute_loss2 "
        "draw_loss_function_reg draw_reg_function gradient_descent_step2"),
    Handout("9.2", "Implicit Regularization",
        "get_reg_term",
        "get_loss_gradient_reg grad_descent_reg loss_reg loss_function_reg loss_out phi1_std"),
    Handout("9.3", "Ensembling",
        "",
        "all_y_model mean_sq_error fit_model_closed_form x_data_resampled y_data_resampled "
        "y_model_resampled"),
    Handout("9.4", "Bayesian Approach",
        "compute_param_mean_covar inference",
        "compute_H y_model_sample1 y_model_sample2 y_model_std plot_function"),
    Handout("9.5", "Augmentation",
        "augment",
        "weights_init augmented_x augmented_y errors_test_aug errors_train_aug n_data_augment "
        "n_data_orig losses_test errors_test x_test y_test"),
    Handout("10.1", "1D Convolution",
        "conv_3_1_1_zp conv_3_2_1_zp conv_5_1_1_zp conv_3_1_2_zp get_conv_mat_3_1_1_zp",
        "omega2 h5 h6 h7"),
    Handout("10.2", "Convolution for MNIST 1D",
        "", "errors_val losses_val x_val y_val val_data_x pred_val"),
    Handout("10.3", "2D Convolution",
        "conv_numpy_1 conv_numpy_2 conv_numpy_3 conv_numpy_4",
        "conv_pytorch conv_results_numpy conv_results_pytorch"),
    Handout("10.4", "Downsampling and Upsampling",
        "downsample subsample maxpool meanpool duplicate max_unpool bilinear",
        "data_bilinear data_bilinear2 data_bilinear3 data_duplicate data_duplicate2 "
        "data_duplicate3"),
    Handout("10.5", "Convolution For MNIST",
        "Net", "weights_init batch_size_test batch_size_train n_epochs test_loader train_loader"),
    Handout("11.1", "Shattered Gradients",
        "autocorr",
        "ReLU calc_input_output_gradient forward_pass plot_autocorr plot_derivatives dydx_fd "
        "indicator_function"),
    Handout("11.2", "Residual Networks",
        "ResidualNetwork", "weights_init errors_val losses_val x_val y_val val_data_x val_data_y"),
    Handout("11.3", "Batch Normalization",
        "ResidualNetworkWithBatchNorm",
        "weights_init ResidualNetwork print_variance run_one_step_of_model n_output n_input "
        "val_data_x val_data_y"),
    Handout("12.1", "Self Attention",
        "softmax self_attention scaled_dot_product_self_attention",
        "all_km_qn dot_product items_out x_prime"),
    Handout("12.2", "Multihead Self Attention",
        "multihead_scaled_self_attention", "H_D set_printoptions"),
    Handout("12.3", "Tokenization",
        "tokenize",
        "get_pairs_and_counts get_tokens_and_frequencies initialize_vocabulary "
        "merge_pair_in_vocabulary most_frequent_pair tokens"),
    Handout("12.4", "Decoding Strategies",
        "sample_next_token get_best_next_token get_top_k_token get_nucleus_sampling_token "
        "get_kth_most_likely_token",
        "do_beam_search print_beams best_beam input_tokens input_txt n_beams"),
    Handout("13.1", "Graph Representation",
        "", "draw_graph_structure adjacency_matrix spring_layout"),
    Handout("13.2", "Graph Classification",
        "graph_neural_network",
        "ReLU sigmoid A_permuted X_permuted add_edge node_size preactivation seed"),
    Handout("13.3", "Neighborhood Sampling",
        "", "n_nodes n_sample neighbor_nodes neighborhood_nodes original_node output_layer_nodes"),
    Handout("13.4", "Graph Attention Networks",
        "graph_attention", "ReLU softmax_cols data_in exp_values"),
    Handout("15.1", "GAN Toy Example",
        "compute_discriminator_loss compute_generator_loss",
        "compute_discriminator_gradient compute_generator_gradient discriminator "
        "draw_data_model generator get_real_data_batch"),
    Handout("15.2", "Wasserstein Distance",
        "", "draw_2D_heatmap dist_mat my_colormap my_colormap_vals_dec my_colormap_vals_hex"),
    Handout("16.1", "1D Normalizing Flows",
        "", "f df_dz gauss_pdf x_sample"),
    Handout("16.2", "Autoregressive Flows",
        "g forward_mapping backward_mapping",
        "ReLU softmax g_inverse get_phi shallow_network_phi_h1 shallow_network_phi_h1h2 "
        "shallow_network_phi_h1h2h3 n_input h_low h_mid h_high h_prime_low h_prime_mid "
        "h_prime_high"),
    Handout("16.3", "Contraction Mappings",
        "fixed_point_iteration fixed_point_iteration_z_plus_f", "f draw_function2 draw_function"),
    Handout("17.1", "Latent Variable Models",
        "draw_samples get_posterior",
        "f draw_3d_projection get_likelihood get_prior plot_heatmap "
        "pr_x1_x2_given_z_val"),
    Handout("17.2", "Reparameterization Trick",
        "compute_expectation compute_df_dx_star compute_dx_star_dphi "
        "compute_derivative_of_expectation d_log_pr_x_given_phi "
        "compute_derivative_of_expectation_score_function",
        "deriv_vals expected_f_given_phi1 expected_f_given_phi2 expected_vals phi_vals "
        "reparam_estimates"),
    Handout("17.3", "Importance Sampling",
        "compute_expectation compute_expectation2b",
        "f compute_expectation2 compute_mean_variance compute_mean_variance2 "
        "compute_mean_variance2b pr_y expected_f"),
    Handout("18.1", "Diffusion Encoder",
        "diffuse_one_step diffusion_kernel diffusion_marginal",
        "compute_and_plot_diffusion_kernels draw_hist draw_prob_dist x_plot_vals "
        "marginal_distributions norm_pdf"),
    Handout("18.2", "1D Diffusion Model",
        "conditional_diffusion_distribution sample",
        "diffusion_kernel get_data_pairs all_models sampled_data NonParametricModel "
        "TrueDataDistribution true_dist"),
    Handout("18.3", "Reparameterized Model",
        "get_data_pairs sample",
        "all_models sampled_data NonParametricModel TrueDataDistribution true_dist"),
    Handout("18.4", "Families of Diffusion Models",
        "sample_ddim",
        "get_data_pairs sample_accelerated samples_accelerated samples_low_noise step_increment "
        "all_models sampled_data sample NonParametricModel TrueDataDistribution true_dist"),
    Handout("19.1", "Markov Decision Processes",
        "markov_process_step markov_reward_process_step calculate_return "
        "markov_decision_process_step_deterministic markov_decision_process_step_stochastic",
        "transition_probabilities_given_action4 DrawMDP mdp_drawer n_rows"),
    Handout("19.2", "Dynamic Programming",
        "policy_evaluation policy_improvement",
        "dynamic_programming transition_probabilities_given_action0 DrawMDP mdp_drawer n_rows"),
    Handout("19.3", "Monte Carlo Methods",
        "deterministic_policy_to_epsilon_greedy update_policy_mc",
        "markov_decision_process_step_stochastic calculate_return calculate_returns "
        "get_one_episode n_policy_update c_policy_update transition_probabilities_given_action0 "
        "DrawMDP mdp_drawer n_rows"),
    Handout("19.4", "Temporal Difference Methods",
        "q_learning_step",
        "markov_decision_process_step transition_probabilities_given_action0 DrawMDP mdp_drawer "
        "n_rows"),
    Handout("19.5", "Control Variates",
        "",
        "correlation_coeff mean_of_estimator_1 mean_of_estimator_2 std_of_estimator_1 "
        "std_of_estimator_2"),
    Handout("20.1", "Random Data",
        "",
        "weights_init loss_permuted_labels loss_randomized_data loss_true_labels "
        "train_data_x_randomized train_data_y_permuted train_model"),
    Handout("20.2", "Full Batch Gradient Descent",
        "",
        "weights_init errors_four_layers errors_one_layer errors_three_layers errors_two_layers "
        "model_1_layer model_2_layer"),
    Handout("20.3", "Lottery Tickets",
        "get_mask",
        "SparseLinear SparseMLP find_lottery_ticket criteria_fn lott_models lott_stats"),
    Handout("20.4", "Adversarial Attacks",
        "fgsm_attack",
        "Net weights_init no_examples batch_size_test batch_size_train n_epochs test_loader "
        "train_loader"),
    Handout("21.1", "Bias Mitigation",
        "compute_probability_get_loan",
        "FreqCurve plot_roc credit_scores freq_y0_p0 freq_y0_p1 freq_y1_p0"),
    Handout("21.2", "Explainability",
        "ice_plot", "BlackBoxModel draw_2D_slice x_lime_train y_lime_train"),
]
# fmt: on
HANDOUTS = [
    handout._replace(fingerprint=Fingerprint.from_dict(_FINGERPRINTS[handout.worksheet]))
    for handout in _DESCRIPTIONS
]
